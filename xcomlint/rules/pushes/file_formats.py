"""The file format that suits a pushed value, as code to suggest."""

from typing import NamedTuple

from xcomlint.model.payload import Content, PayloadKind, Shape


class Format(NamedTuple):
    """How to write `{value}` and read it back: through `stream`, or at the URL `stored`."""

    extension: str
    write: str
    read: str
    needs: str = ""  # the module that the code uses
    streams: bool = True


TEXT = Format("txt", "stream.write({value}.encode())", "stream.read().decode()")
BYTES = Format("bin", "stream.write({value})", "stream.read()")
JSON = Format("json", "stream.write(json.dumps({value}).encode())", "json.load(stream)", "json")
# Rows often hold dates and decimals, which JSON lacks.
RECORDS = JSON._replace(write="stream.write(json.dumps({value}, default=str).encode())")
PICKLE = Format("pickle", "pickle.dump({value}, stream)", "pickle.load(stream)", "pickle")
PANDAS = Format("parquet", "{value}.to_parquet(stream)", "pandas.read_parquet(stream)", "pandas")

# By a word of the payload's description
OTHER_FRAMES = {
    "polars": Format(
        "parquet",
        "{value}.lazy().collect().write_parquet(stream)",
        "polars.read_parquet(stream)",
        "polars",
    ),
    "arrow table": Format(
        "parquet",
        "pyarrow.parquet.write_table({value}, stream)",
        "pyarrow.parquet.read_table(stream)",
        "pyarrow.parquet",
    ),
    "geo": Format("parquet", PANDAS.write, "geopandas.read_parquet(stream)", "geopandas"),
    "spark": Format(
        "parquet", "{value}.write.parquet(stored)", "spark.read.parquet(stored)", streams=False
    ),
    "dask": Format(
        "parquet",
        "{value}.to_parquet(stored)",
        "dask.dataframe.read_parquet(stored)",
        "dask.dataframe",
        streams=False,
    ),
}


def format_for(content: Content) -> Format:
    kind = content.payload.kind if content.payload else None
    description = content.payload.description.lower() if content.payload else ""
    if content.shape is Shape.TEXT:
        return TEXT
    if content.shape is Shape.BYTES:
        return BYTES
    if content.shape in (Shape.FRAME, Shape.OBJECT):
        named = (form for word, form in OTHER_FRAMES.items() if word in description)
        other = next(named, None) if kind is PayloadKind.FRAME else None
        return other or (PANDAS if content.shape is Shape.FRAME else PICKLE)
    holds_frames = kind is PayloadKind.FRAME and " as " not in description
    if content.unserialisable or holds_frames:
        return PICKLE
    return RECORDS if kind in (PayloadKind.ROWS, PayloadKind.FRAME) else JSON
