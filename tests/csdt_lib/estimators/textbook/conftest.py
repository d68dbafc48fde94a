import pandas as pd
import pytest


@pytest.fixture
def weather():
    """A table with the class counts of Quinlan's example: outlook is 2/3, 4/0 and 3/2."""
    outlook = ["sunny"] * 5 + ["overcast"] * 4 + ["rain"] * 5
    humid = [1, 1, 1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0, 1]
    windy = [0, 1, 0, 0, 1, 0, 1, 1, 0, 0, 0, 0, 1, 1]
    plays = [0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0]
    table = pd.DataFrame({"outlook": outlook, "humid": humid, "windy": windy})
    return table.astype({"humid": bool, "windy": bool}), ["yes" if each else "no" for each in plays]
