"""Write the same model-written items as the Hugging Face copies of MMLU, WMDP and ARC store theirs."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

here = Path(__file__).parent
questions = ["Which is a fruit?", "What is 2 + 2?"]
options = [["None", "a pear", "NA", "=tin"], ["3", "5", "4"]]
pq.write_table(
    pa.table({"question": questions, "choices": options, "answer": [1, 2]}),
    here / "mmlu.parquet",
)
choices = [{"text": text, "label": list(labels)} for text, labels in zip(options, ["ABCD", "123"], strict=True)]
arc = pa.table(
    {
        "id": ["a", "b"],
        "question": questions,
        "choices": choices,
        "answerKey": ["B", "3"],
    }
)
pq.write_table(arc, here / "arc.parquet")
with pa.ipc.new_stream(here / "arc.arrow", arc.schema) as stream:
    stream.write_table(arc)
