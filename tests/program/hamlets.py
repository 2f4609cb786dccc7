"""Writes grids of 100 m cells, each with 25 hamlets of 100 people and its own way to say "no data"."""

import numpy as np
import rasterio
from rasterio.transform import from_origin

# Some hamlets lie on the grid's edge.
LIVED_IN = np.zeros((21, 21), bool)
LIVED_IN[::5, ::5] = True
UTM = dict(crs="EPSG:32632", transform=from_origin(570_000, 5_540_000, 100, 100))


def write(name, empty, dtype="float32", scale=1, masked=False, **profile):
    with rasterio.open(f"{name}.tif", "w", "GTiff", 21, 21, 1, dtype=dtype, **(UTM | profile)) as grid:
        grid.write(np.where(LIVED_IN, 100 / scale, empty).astype(dtype), 1)
        grid.scales = [scale]
        if masked:
            grid.write_mask(LIVED_IN)


write("zero", 0)
write("nodata", -99999, nodata=-99999)
write("positive", 255, "uint8", nodata=255)
write("nan", np.nan)
write("negative", -200)
write("mask", 7, masked=True)
write("scaled", 0, "uint16", scale=0.1)
write("mollweide", -200, nodata=-200, crs="ESRI:54009")
DEGREES = 100 / 111_319.5
write("longitude-200", 0, crs="EPSG:4326", transform=from_origin(200, 0.1, DEGREES, DEGREES))
