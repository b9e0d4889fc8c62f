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
    b"#separator \\x09\n#unset_field\t-\n#fields\tx\ty\n#types\tcount\tdouble\n1\t-\n2\t3\n",
    b"src,x,y\n,m,mg/L\n10.100.200.100,1,-9999\n10.0.0.1,2,3\n",
    b'{"x": 1}\n',
]
# Each of these starts with the byte for --time, --time-format and --missing.
TIMED = [
    b"\x01t,x\n2024-03-09T14:30:00.25+01:00,1\n2024-03-09T14:31:07+01:00,2\n20240309T1432Z,3\n",
    b"\x01t,x\n03/13/2024 2:30 PM EST,1\n03/13/2024 2:31 PM EST,2\n03/14/2024,3\n",
    b"\x01t,x\n[10/Oct/2000:13:55:36 -0700],1\n[10/Oct/2000:13:55:37 -0700],2\n",
    b"\x01t,x\n20240309143000,1\n20240309143001,2\n",
    b"\x01@relation r\n@attribute t date \"d.M.yy'T'HH:mm\"\n@attribute x real\n@data\n"
    b"1.2.24T10:00,1 % c\n",
    b"\x02d;t;x\n13.03.24;18.00.00;1,5\n13.03.24;18.01.00;2\n",
    b"\x03y m d x\n2024 3 9 1\n2024 3 10 2\n",
    b"\x05%a %b %e %T.%f %z %Y\nt,x\nSat Mar 9 14:30:00.5 UTC 2024,1\n"
    b"Sat Mar 9 14:30:01 UTC 2024,2\n",
    b"\x09-200,n.d.\nt,x,y\n1,-200,2\n2,n.d.,3\n-200,4,5\n4,,6\n5,7,8\n",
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
    files = [b"\x00" + file for file in files] + [b"\x080,3\n" + files[len(TEXTS)], *TIMED]
    folder.mkdir(parents=True, exist_ok=True)
    for number, file in enumerate(files):
        for options in (1, 5):
            (folder / f"seed-{number}-{options}").write_bytes(bytes([options]) + file)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
