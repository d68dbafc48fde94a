"""An evaluation's main figures in the terminal."""

from csdt.cli.terminal import say
from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.report import summary
from csdt_lib.report.formats import counted, percent
from csdt_lib.tables.labels import Label


def say_figures(result: Evaluation, positive: Label, counts_errors: bool, top_cards: int) -> None:
    style = "bold green" if result.money_saved > 0 else "bold"
    say(summary.headline(result, positive, counts_errors), style=style)
    say(f"  {result.method}", style="dim")
    say(*summary.details(result, top_cards))


def say_segments(result: Evaluation) -> None:
    for each in result.segments:
        say(
            f"  {each.column} {each.level}: {counted(each.rows, 'row')}, "
            f"savings {percent(each.savings)}, accuracy {percent(each.accuracy)}"
        )
