"""The carrier: 10 MHz of LTE with one antenna. Its tables are 3GPP's, so policies may know them too."""

import numpy as np

from leanric.arrays import Bools, Floats

DL_PRBS = 50
UL_PRBS = 45
MAX_UL_MCS = 22
SUBCARRIERS_DB = float(10 * np.log10(12 * DL_PRBS))
"""The whole carrier's signal (RSS) over that of one resource element (RSRP)."""
DL_NOISE_DBM = float(-174 + 10 * np.log10(DL_PRBS * 180e3) + 9)
IDLE_ACTIVITY = 0.1
"""The share of its power that an awake cell with no traffic sends, as reference and control signals."""

UL_BLOCK_BITS = np.array(
    [
        *(1256, 1608, 2024, 2600, 3240, 4008, 4776, 5544, 6200, 6968, 7992, 7992),
        *(9144, 10296, 11448, 12960, 13536, 14688, 16416, 17568, 19080, 19080, 20616),
    ]
)
"""A subframe's transport block at 45 PRBs, by uplink MCS (TS 36.213 tables 8.6.1-1 and 7.1.7.2.1-1)."""

_DL_BLOCK_BITS = np.array(
    [
        *(1384, 1800, 2216, 2856, 3624, 4392, 5160, 6200, 6968, 7992, 8760, 9912, 11448, 12960),
        *(14112, 15264, 16416, 18336, 19848, 21384, 22920, 25456, 27376, 28336, 30576, 31704, 36696),
    ]
)
_CQI_EFFICIENCY = np.array(
    [
        *(0.1523, 0.2344, 0.3770, 0.6016, 0.8770, 1.1758, 1.4766, 1.9141),
        *(2.4063, 2.7305, 3.3223, 3.9023, 4.5234, 5.1152, 5.5547),
    ]
)
_DATA_ELEMENTS = 120 * DL_PRBS  # after three control symbols and the reference signals

CQI_SINR = (2**_CQI_EFFICIENCY - 1) * -np.log(5 * 5e-5) / 1.5
"""The linear SINR that CQI 1 to 15 needs: Shannon's, with the gap for a bit error rate of 5e-5."""


def _cqi_rates_bps() -> Floats:
    """Each CQI takes the highest MCS whose block it can carry. CQI 1 is below MCS 0, and repeats it."""
    bits = _CQI_EFFICIENCY * _DATA_ELEMENTS
    fits = np.searchsorted(_DL_BLOCK_BITS, bits, side="right")
    return np.asarray(1000 * np.where(fits > 0, _DL_BLOCK_BITS[fits - 1], bits))


CQI_RATE_BPS = _cqi_rates_bps()
"""The downlink rate on all PRBs, for CQI 1 to 15."""


def activity(on: Bools, load: Floats) -> Floats:
    """The share of its full power that each cell sends, and so how much it disturbs others."""
    return (IDLE_ACTIVITY + (1 - IDLE_ACTIVITY) * load) * on
