"""What openpyxl does not tell of a sheet that it reads row by row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO
from xml.etree.ElementTree import Element, iterparse

from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import SHEET_MAIN_NS

from magi_shared.tables.rows import Row, errors_in

_ROW, _MERGE, _FORMULA, _VALUE = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("row", "mergeCell", "f", "v")
)
_UNSAVED = "is a formula with no saved value. Recalculate the workbook in a spreadsheet and save it"


@dataclass
class SheetLayout:
    merged: dict[int, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    """By a merged cell's first row, and then its first column: its last row."""
    unsaved: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By row, the columns of the formulas that have no value."""

    @classmethod
    def read(cls, xml: IO[bytes], *, is_calculated: bool) -> "SheetLayout":
        layout, number = cls(), 0
        for _, element in iterparse(xml):
            if element.tag == _ROW:
                number, column = int(float(element.get("r", number + 1))), 0
                for cell in element:
                    column = coordinate_to_tuple(at)[1] if (at := cell.get("r")) else column + 1
                    if _lacks_its_value(cell, is_calculated):
                        layout.unsaved[number].append(column - 1)
                element.clear()
            elif element.tag == _MERGE:
                cells = CellRange(element.attrib["ref"])
                if cells.max_row > cells.min_row:
                    layout.merged[cells.min_row][cells.min_col - 1] = cells.max_row
        return layout

    def applied(self, rows: Iterable[Row]) -> Iterator[Row]:
        """A merged cell belongs to its first column, in each of its rows."""
        reaching: dict[int, tuple[Row, int]] = {}
        for row in rows:
            unsaved = self.unsaved.get(row.number, ())
            reaching = {c: (top, last) for c, (top, last) in reaching.items() if last >= row.number}
            cells = row.cells | dict.fromkeys(unsaved, "#N/A")
            # A row with nothing of its own is only the lower part of a tall one.
            if reaching and all(cell is None or c in reaching for c, cell in cells.items()):
                continue
            flaws = errors_in(cells) | dict.fromkeys(unsaved, _UNSAVED)
            for column, (top, _) in reaching.items():
                cells[column] = top.cells.get(column)
                flaws.pop(column, None)
                flaws |= {column: top.flaws[column]} if column in top.flaws else {}
            yield (whole := Row(row.number, cells, flaws=flaws))
            reaching |= {c: (whole, last) for c, last in self.merged.get(row.number, {}).items()}


def _lacks_its_value(cell: Element, is_calculated: bool) -> bool:
    """A library that cannot calculate leaves it out, or puts 0. Empty text is a value."""
    if cell.find(_FORMULA) is None or cell.get("t") == "inlineStr":
        return False
    value = cell.findtext(_VALUE)
    return (value == "0" and not is_calculated) if value else cell.get("t") != "str"
