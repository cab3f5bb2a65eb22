import re
import shutil
import subprocess

import pytest


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.filterwarnings("ignore::sbstat.Note")
def test_the_pages_examples_print_what_it_shows(clone, capsys):
    page = clone / "docs/python.md"
    exec("".join(block for block in blocks(page, "python") if "sbstat.run" not in block), {})  # that needs a model
    assert capsys.readouterr().out == "".join(blocks(page, "text"))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_recipe_for_r(clone, arms, monkeypatch):
    monkeypatch.setenv("PATH", str(clone / "bin"), prepend=":")
    script = f"""{blocks(clone / "docs/python.md", "r")[0]}
arms$task <- "007"
arms$arm[arms$arm == "sandbag"] <- "-steer"
rows <- sbstat("mean", arms, outcome = "correct", arm = "arm=-steer", by = "task")
cat("\\n", rows$task[1], rows$term[1], rows$estimate[1] * 100)
"""
    task, term, percent = subprocess.check_output(["Rscript", "-"], input=script, text=True).split()[-3:]
    assert (task, term) == ("007", "-steer")
    assert float(percent) == pytest.approx(100 * arms.query("arm == 'sandbag'")["correct"].mean())
