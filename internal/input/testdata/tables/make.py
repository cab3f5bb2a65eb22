"""Write one small table in the ways that pandas, polars, openpyxl and R save it.

Needs those three packages, XlsxWriter (for polars' workbook) and Rscript.
"""

import datetime
import os
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl

os.chdir(Path(__file__).resolve().parent)
DATA = {
    "id": ["007", "7", "x9", "x10"],
    "label": [False, False, True, True],
    "score": [0.1, -1234.5678, None, 1e-7],
    "text": ['say "no", twice', "two\nlines", "café; ±", "plain"],
}

frame = pd.DataFrame(DATA)
frame.to_csv("pandas.csv")
frame.to_csv("pandas-german.csv", sep=";", decimal=",", encoding="cp1252", lineterminator="\r\n", index=False)
frame.to_csv("pandas-utf16.tsv", sep="\t", encoding="utf-16", index=False)
frame.to_csv("pandas.csv.zip", index=False)
frame.to_csv("pandas.csv.bz2", index=False)
frame.to_excel("pandas.xlsx", engine="openpyxl")
frame.to_json("pandas.jsonl", orient="records", lines=True)
for orient in ("columns", "index", "records", "split", "table"):
    frame.to_json(f"pandas-{orient}.json", orient=orient)

polars = pl.DataFrame(DATA)
polars.write_csv("polars.csv")
polars.write_json("polars.json")
polars.write_ndjson("polars.jsonl")
polars.write_excel("polars.xlsx")

R = """
d <- read.csv("polars.csv", colClasses = c("character", "logical", "numeric", "character"), encoding = "UTF-8")
write.csv(d, "r.csv")
write.csv2(d, "r-csv2.csv")
write.table(d, "r-table.txt")
write.table(d, "r-table.tsv", sep = "\\t")
"""
subprocess.run(["Rscript", "-"], input=R, text=True, check=True, env={**os.environ, "LC_ALL": "C.UTF-8"})

book = openpyxl.Workbook()
book.active.title = "Notes"
book.active["A1"] = "Made up for a test."
sheet = book.create_sheet("Scores")
sheet["B1"] = "Probe scores"
sheet.merge_cells("B1:E1")
for row in [
    [],
    ["arm", "day", "share", "typed"],
    ["a", datetime.date(2026, 1, 2), 0.45, "1,5"],
    [],
    [None, None, 0.5, 2.25],
]:
    sheet.append([None, *row])
sheet.merge_cells("B4:B6")
sheet["D4"].number_format = "0%"
sheet["D6"].number_format = '0.0 "days"'
formulas = book.create_sheet("Formulas")
formulas.sheet_state = "hidden"
formulas.append(["a", "b"])
formulas.append([1, "=A2+1"])
book.save("../laid-out.xlsx")
formulas.sheet_state = "visible"
book.save("../two-sheets.xlsx")
