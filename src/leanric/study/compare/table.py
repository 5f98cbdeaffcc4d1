"""The table of a comparison, as text cells that the terminal, the page and LaTeX share."""

from leanric.study.compare.result import Comparison, Row

HEADINGS = ("Energy saved (%)", "CPU saved (%)", "Δ served", "Δ outage", "Δ QoS met", "Service")
LEGEND = "± is the 95% confidence interval over seeds. Δ is in points, against the same seed's baseline."


def cells(row: Row) -> list[str]:
    if row.failed:
        return [*["–"] * (len(HEADINGS) - 1), row.verdict]
    mark = "" if row.equal_service else " †"
    savings = [row.figures[key].text("z.1f") + mark for key in ("energy_saved_pct", "cpu_saved_pct")]
    service = [row.against_baseline[key].text("+z.2f") for key in ("served_pct", "outage_pct", "qos_met_pct")]
    return [*savings, *service, row.verdict]


def caption(comparison: Comparison) -> str:
    """Names what all rows share, which their own names leave out."""
    study = comparison.study
    shared = [f", all with {all_[0].label}" for all_ in (study.es, study.vran) if not all_[1:]]
    return comparison.title + (shared[0] if len(shared) == 1 else "")


def baseline_sentence(comparison: Comparison) -> str:
    mean = {key: figure.mean for key, figure in comparison.baseline.figures.items()}
    # A baseline with gaps in its coverage can still serve 100% of its traffic.
    gaps = (
        f" With all cells on, {mean['outage_pct']:.1f}% of UE-time has no cell." if mean["outage_pct"] >= 0.05 else ""
    )
    return (
        f"The baseline uses {mean['energy_kwh']:,.1f} kWh and {mean['cpu_core_hours']:,.1f} core-hours, serves "
        f"{mean['served_pct']:.2f}% of the traffic, and meets QoS {mean['qos_met_pct']:.2f}% of the time.{gaps}"
    )
