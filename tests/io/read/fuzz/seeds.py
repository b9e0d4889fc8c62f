"""Writes a first corpus for reader_fuzzer into the folder that is given."""

import gzip
import io
import sys
from pathlib import Path

import numpy as np

TEXTS = [
    b'Title\n# note\nx,y,z\n1.5,-2e3,"a,\n""b"\r\nNA,+1D2,c\n3,4,\nTotal,1,2\n',
    b"\xef\xbb\xbfid;x;y\n1;1,5;1.234,5\n2;2,25;7\n3;1 000;8\n",
    b"# x y z\n 1 2\t3\r0.12345678901234567890 5 6\r",
    b",0,1\n0,.5,.25\n1,.125,7\n2,1e999,3\n",
    b"% c\n@relation r\n@attribute x real\n@attribute 'y' numeric\n@attribute c {a,'b\\''}\n"
    b"@data\n1,2,a\n{0 3, 2 'b\\''}\n?,1,a\n",
]
ARRAYS = [
    np.arange(9.0).reshape(3, 3),
    np.asfortranarray(np.arange(6, dtype=">f2").reshape(2, 3)),
    np.zeros(2, dtype=[("x", "<i2", (2,)), ("c", "<U2"), ("y", "u1"), ("s", "S2")]),
]


def main(folder: Path) -> None:
    files = list(TEXTS)
    for array in ARRAYS:
        saved = io.BytesIO()
        np.save(saved, array)
        files.append(saved.getvalue())
    files += [gzip.compress(file) for file in (files[0], files[len(TEXTS)])]
    folder.mkdir(parents=True, exist_ok=True)
    for number, file in enumerate(files):
        for options in (1, 5):
            (folder / f"seed-{number}-{options}").write_bytes(bytes([options]) + file)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
