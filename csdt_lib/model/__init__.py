"""The frozen model: plain data that predicts, explains and exports itself."""
