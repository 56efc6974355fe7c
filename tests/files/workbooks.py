"""Zip archives and minimal .xlsx workbooks, written without a spreadsheet library."""

import io
import re
import zipfile

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = 'xmlns="http://schemas.openxmlformats.org/package/2006/relationships"'


def archive(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, data in files.items():
            zipped.writestr(name, data)
    return content.getvalue()


def workbook(sheets):
    """Each sheet is given as CSV without quotes. Numbers are stored as numbers."""
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n}" r:id="s{n}"/>' for n, name in enumerate(sheets, 1)
    )
    links = "".join(
        f'<Relationship Id="s{n}" Type="{LINKS}/worksheet" Target="worksheets/{n}.xml"/>'
        for n in range(1, len(sheets) + 1)
    )
    book = f'<Relationship Id="b" Type="{LINKS}/officeDocument" Target="xl/workbook.xml"/>'
    return archive(
        {
            "_rels/.rels": f"<Relationships {PACKAGE}>{book}</Relationships>",
            "xl/workbook.xml": (
                f'<workbook {MAIN} xmlns:r="{LINKS}"><sheets>{listed}</sheets></workbook>'
            ),
            "xl/_rels/workbook.xml.rels": f"<Relationships {PACKAGE}>{links}</Relationships>",
        }
        | {f"xl/worksheets/{n}.xml": _sheet(text) for n, text in enumerate(sheets.values(), 1)}
    )


def _sheet(text):
    rows = "".join(
        f'<row r="{row}">'
        + "".join(_cell(f"{chr(65 + n)}{row}", cell) for n, cell in enumerate(line.split(",")))
        + "</row>"
        for row, line in enumerate(text.splitlines(), 1)
    )
    return f"<worksheet {MAIN}><sheetData>{rows}</sheetData></worksheet>"


def _cell(place, value):
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return f'<c r="{place}"><v>{value}</v></c>'
    return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>' if value else ""
