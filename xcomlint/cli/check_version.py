"""Says which Airflow a check took the DAGs to run on, and why."""

from collections.abc import Sequence

from xcomlint.engine.analysis import Analysis
from xcomlint.model.dag import Dag
from xcomlint.report.plain import relative

_SHOWN = 3
_UNKNOWN = "unknown (set `airflow-version`)"


def version_lines(analyses: Sequence[Analysis]) -> list[str]:
    taken = sorted({_version_of(dag, analysis) for analysis in analyses for dag in analysis.dags})
    more = [f"and {len(taken) - _SHOWN} more"] if len(taken) > _SHOWN else []
    return [f"Airflow version: {', '.join(taken[:_SHOWN] + more)}."] if taken else []


def _version_of(dag: Dag, analysis: Analysis) -> str:
    if version := analysis.config.airflow_version:
        source = "`airflow-version`"
    elif pin := analysis.project.pin_for(dag.path):
        version, source = pin.version, relative(pin.path)
    elif dag.airflow_major:
        version, source = (dag.airflow_major,), "the imports"
    else:
        return _UNKNOWN
    return f"{'.'.join(map(str, version))} (from {source})"
