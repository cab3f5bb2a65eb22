"""Time one call of the Python package on a table that is already in memory: functions.py CALL FILE"""

import sys
import time

import pandas as pd
import polars as pl

import sbstat

if __name__ == "__main__":
    call, file = sys.argv[1:]
    frame = pl.read_csv(file) if call == "polars" else pd.read_csv(file, engine="pyarrow")
    for rows in (frame[:1000], frame):  # the first call imports what it needs
        start = time.perf_counter()
        if call == "table":
            sbstat.table(rows)
        else:
            sbstat.mean(rows, outcome="correct", arm="arm=honest,sandbag", item="item")
    print(time.perf_counter() - start)
