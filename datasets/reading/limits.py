"""How large a table may be."""

from dataclasses import dataclass

from ...explainers.errors import InputError


@dataclass(frozen=True)
class Limits:
    file_bytes: int = 1_000_000_000
    #: What a workbook, a Parquet file or a gzip file may unpack to.
    unpacked_bytes: int = 1_000_000_000
    rows: int = 5_000_000
    columns: int = 5_000
    cells: int = 100_000_000

    def check_file(self, size: int) -> None:
        if size > self.file_bytes:
            raise InputError(f"The file is {_size(size)}, and the limit is {_size(self.file_bytes)}.")

    def check_unpacked(self, size: int) -> None:
        if size > self.unpacked_bytes:
            raise InputError(f"The file unpacks to more than the limit of {_size(self.unpacked_bytes)}.")

    def check_shape(self, rows: int, columns: int) -> None:
        if columns > self.columns:
            raise InputError(f"The table has {columns:,} columns, and the limit is {self.columns:,}.")
        if rows > self.rows:
            raise InputError(f"The table has more than the limit of {self.rows:,} rows. Use a sample of it.")
        if rows * columns > self.cells:
            raise InputError(
                f"The table has more than the limit of {self.cells:,} cells (rows × columns). "
                "Use a sample of it."
            )


LIMITS = Limits()


def _size(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 10**7 else f"{size:,} bytes"
