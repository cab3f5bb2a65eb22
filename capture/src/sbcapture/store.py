"""Keeps finished units, and joins them into the job's output.

A row is known by the keys of its prompt and its intervention. Rows may lie in units/, from a run that
was stopped, or in the output of an earlier version of the job; whichever are still wanted are reused.
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather

from .errors import CaptureError, CheckFailed
from .files import atomic, key
from .job import Job
from .record import intact_record, write_record
from .rows import NOISE, SHIFT

OUTPUT = "rows.arrow"
FAILED_CHECK = "failed-check.txt"
KEYS = ["intervention_key", "prompt_key"]
BATCH_BYTES = 32 << 20  # what a reader of the output holds at once


class Store:
    def __init__(self, job: Job, intervention_keys: list[str], prompt_keys: list[str]) -> None:
        self._job = job
        self._units, self._output = job.folder / "units", job.folder / "out" / OUTPUT
        self._keys = [pa.array(keys).dictionary_encode() for keys in (intervention_keys, prompt_keys)]
        self._shape = (len(self._keys[0].dictionary), len(self._keys[1].dictionary))

    def done(self) -> np.ndarray:
        """Return which cells exist, as [distinct intervention, distinct prompt], each in order of first use."""
        done = np.zeros(self._shape, dtype=bool)
        for _, cells in self._sources(KEYS):
            done.flat[cells] = True
        return done

    def save(self, table: pa.Table, intervention_key: str, account: dict[str, Any]) -> None:
        table = table.append_column("intervention_key", pa.repeat(intervention_key, table.num_rows))
        name = key([intervention_key, *table["prompt_key"].to_pylist()])
        self._write(self._units / f"{name}.arrow", table, account, level=1)

    def save_failure(self, error: CheckFailed) -> None:
        """Leave word for sbstat, since a launcher such as torchrun puts its own exit code in place of a worker's."""
        with atomic(self._units / FAILED_CHECK, self._units) as path:
            path.write_text(f"{error}\n", encoding="utf-8")

    def finish(self, measured: pa.Schema, heading: dict[str, Any], notes: set[str]) -> dict[str, Any]:
        """Write the output in the job's order, then the record, which it returns. The units go last."""
        table, accounts = self._gather(measured)
        environments = {key([e]): e for account in accounts for e in account["environments"]}
        account = heading | {
            "environments": [environments[name] for name in sorted(environments)],
            "rows": table.num_rows,
            "notes": sorted(notes.union(_rounding_notes(table))),
        }
        self._write(self._output, self._label(table), account, level=9)
        write_record(self._job.folder, account, [OUTPUT])
        shutil.rmtree(self._units)
        return account

    def _sources(self, columns: list[str] | None) -> Iterator[tuple[pa.Table, np.ndarray]]:
        """Yield the wanted rows of each file, and the flat index of each row's cell."""
        earlier = [self._output] if self._output.exists() and intact_record(self._job.folder) else []
        for path in [*earlier, *sorted(self._units.glob("*.arrow"))]:
            try:
                table = feather.read_table(path, columns=columns, memory_map=False)
                i, p = (
                    pc.index_in(table[name], keys.dictionary).fill_null(-1).to_numpy().astype(np.int64)
                    for name, keys in zip(KEYS, self._keys, strict=True)
                )
            except (OSError, KeyError, pa.ArrowException):
                continue  # a damaged unit is computed again
            if (wanted := (i >= 0) & (p >= 0)).any():
                yield table if wanted.all() else table.filter(wanted), (i * self._shape[1] + p)[wanted]

    def _gather(self, measured: pa.Schema) -> tuple[pa.Table, list[dict[str, Any]]]:
        layers = max(1, len(self._job.layers))  # a cell's rows lie together
        first_row = np.full(self._shape, -1)
        tables, accounts, count = [], [], 0
        for table, cells in self._sources(None):
            first_row.flat[cells[::layers]] = count + np.arange(0, len(cells), layers)
            count += len(cells)
            accounts.append(json.loads(table.schema.metadata[b"sbcapture"]))
            columns = [
                table[f.name].cast(f.type) if f.name in table.column_names else pa.nulls(len(cells), f.type)
                for f in measured
            ]
            tables.append(pa.table(columns, schema=measured))
        if missing := int((first_row < 0).sum()):
            raise CaptureError(f"{self._units}: {missing} results are missing; see that all workers share this folder")
        order = first_row[np.ix_(*(keys.indices.to_numpy() for keys in self._keys))]
        return pa.concat_tables(tables).take((order[..., None] + np.arange(layers)).ravel()), accounts

    def _label(self, table: pa.Table) -> pa.Table:
        """Put the tags before the measurements, and the indices and keys after."""
        job = self._job
        shape = (len(job.interventions), len(job.prompts), max(1, len(job.layers)))
        i, p, _ = np.indices(shape, dtype=np.int32).reshape(3, -1)
        columns = {name: _compact(tag).take(p) for name, tag in job.prompt_tags.items()}
        columns |= {name: _compact(tag).take(i) for name, tag in job.intervention_tags.items()}
        columns |= {name: _compact(table[name]) for name in table.column_names if job.noised or name not in NOISE}
        columns |= {"prompt_index": p, "intervention_index": i}
        columns |= {"prompt_key": self._keys[1].take(p), "intervention_key": self._keys[0].take(i)}
        return pa.table(columns)

    def _write(self, path: Path, table: pa.Table, account: dict[str, Any], level: int) -> None:
        table = table.replace_schema_metadata({"sbcapture": json.dumps(account)})
        options = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", level))
        with (
            atomic(path, self._units) as temporary,
            pa.OSFile(str(temporary), "wb") as file,
            pa.ipc.new_file(file, table.schema, options=options) as writer,
        ):
            writer.write_table(table, max_chunksize=max(1, BATCH_BYTES * table.num_rows // table.nbytes))


def _compact(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    return (column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column).dictionary_encode()


def _rounding_notes(table: pa.Table) -> list[str]:
    intended, applied, cosine = (table[name].to_numpy() for name in SHIFT)
    spoilt = int(((intended > 0) & ((abs(applied - intended) > 0.1 * intended) | (cosine < 0.9))).sum())
    if not spoilt:
        return []
    return [f'rounding spoilt the shift or noise in {spoilt} rows; see shift_applied, and set "dtype" to float32']
