from experiments.reports.results import Result
from experiments.reports.tables import TextTable


def test_latex_sets_numbers_right_and_keeps_names_text():
    rows = [["[a_b] & 50%", "-1.50 ± 0.02"], ["\\input{x}\n$~^#", "-"]]
    assert TextTable("λ #1", ["", "mean"], rows).to_latex().splitlines() == [
        r"\begin{table}",
        r"\centering",
        r"\caption{$\lambda$ \#1}",
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"   & mean \\",
        r"\midrule",
        r"  {[}a\_b{]} \& 50\% & $-$1.50 $\pm$ 0.02 \\",
        r"  \textbackslash{}input\{x\} \$\textasciitilde{}\textasciicircum{}\# & - \\",
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]


def test_a_name_cannot_leave_the_comment_or_the_cell_that_holds_it():
    made = {"agents": ["a\n\\evil<b>"], "game": None, "rules": None, "seed": 0, "plugins": {}}
    result = Result(name="<script>", provenance=made | {"version": "1"})
    assert result.to_latex().splitlines()[1] == r"\begin{table}"
    assert not any(tag in result._repr_html_() for tag in ("<script>", "<b>"))
