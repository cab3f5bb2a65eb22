"""Write the probe script's binary inputs. Run in this folder, with numpy and pyarrow installed."""

import numpy as np
import pyarrow as pa

# The training means are (1, 1) and (4, 5), and the test rows score 0, 3, 4 and 8.
SOUND = [[0, 1], [4, 4], [2, 1], [4, 6], [2.5, 3], [7.5, 3], [2.5, 8], [2.5, 13]]
LAYERS = [
    SOUND,
    [[1, 1]] * 8,
    [*SOUND[:5], [1, np.nan], *SOUND[6:]],
    [*SOUND[:2], [1, 2, 3], *SOUND[3:]],
]

row = np.arange(8 * len(LAYERS))
vectors = pa.array([vector for layer in LAYERS for vector in layer], pa.list_(pa.float32()))
table = pa.table({"layer": row // 8 + 1, "y": row % 2, "part": row // 4 % 2, "activation": vectors})
with pa.ipc.new_file("layers.arrow", table.schema) as file:
    file.write_table(table)

np.savez(
    "arrays.npz",
    sound=np.float32(SOUND),
    nan=np.float32(LAYERS[:3]).swapaxes(0, 1),
    foreign=np.float16([0, -2]),
)
