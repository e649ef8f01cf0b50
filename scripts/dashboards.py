"""Writes the Grafana dashboards into the given folder."""

import re
import sys
from pathlib import Path

from grafana_foundation_sdk.builders import common, dashboard, prometheus, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.common import DataSourceRef, LegendDisplayMode, LegendPlacement

SOURCE = DataSourceRef(type_val="prometheus", uid="$source")
OURS = 'job=~"jiule.*",namespace=~"$namespace",jiule_release=~"$release"'


def rate(metric: str, by: str = "") -> str:
    return f"sum by ({by}) (rate({metric}[$__rate_interval]))"


def p99(metric: str, by: str = "", only: str = "") -> str:
    buckets = f"{metric}_bucket{{{only}}}"
    return f"histogram_quantile(0.99, {rate(buckets, f'le, {by}' if by else 'le')})"


def over_range(metric: str) -> str:
    return f"sum by (room) (increase({metric}[$__range]))"


STEPS = {
    "seat": "the wallet seats a banker",
    "commit": "the dealer commits to a seed",
    "open": "the wallet opens the round",
    "close": "the wallet closes betting",
    "seal": "the dealer seals the bets",
    "deal": "the dealer deals, after any beacon",
    "decide": "the wallet stores the results",
    "settle": "the wallet pays",
    "save": "PostgreSQL stores the table",
}

# A panel is a title, a unit, and its queries by legend.
DASHBOARDS = {
    "overview": [
        ("How far a round is overdue", "s", {"worst": "max(jiule_round_overdue_seconds)"}),
        ("Oldest unfinished round", "s", {"age": "max(jiule_oldest_round_age_seconds)"}),
        ("Players", "short", {"players": "sum(jiule_players)", "sockets": "sum(jiule_sockets)"}),
        ("Bets", "ops", {"{{outcome}}": rate("jiule_bets_total", "outcome")}),
        ("Refusals", "ops", {"{{reason}}": rate('jiule_bets_total{outcome="refused"}', "reason")}),
        ("Time to acknowledge, p99", "s", {"p99": p99("jiule_bet_acknowledge_seconds")}),
        ("Phase lateness, p99", "s", {"{{phase}}": p99("jiule_phase_lateness_seconds", "phase")}),
        ("Rounds", "ops", {"{{room}}": rate("jiule_rounds_total", "room")}),
        ("Turned away by a limit", "ops", {"{{limit}}": rate("jiule_limited_total", "limit")}),
    ],
    "steps": [
        (
            f"{step.title()}: {what}",
            "s",
            {
                "p99": p99("jiule_round_step_seconds", only=f'step="{step}"'),
                "mean": f"""{rate(f'jiule_round_step_seconds_sum{{step="{step}"}}')}"""
                f""" / {rate(f'jiule_round_step_seconds_count{{step="{step}"}}')}""",
            },
        )
        for step, what in STEPS.items()
    ],
    "money": [
        ("Faults in the last audit", "short", {"faults": "max(jiule_audit_faults)"}),
        (
            "Since the last audit",
            "s",
            {"age": "time() - max(jiule_audit_finished_timestamp_seconds)"},
        ),
        ("The house's coins", "short", {"{{room}}": "max by (room) (jiule_house_balance_coins)"}),
        ("Staked in open rounds", "short", {"{{room}}": "max by (room) (jiule_held_coins)"}),
        ("Bankers' frozen coins", "short", {"{{room}}": "max by (room) (jiule_frozen_coins)"}),
        ("Coins staked a second", "short", {"{{room}}": rate("jiule_staked_coins_total", "room")}),
        (
            "The banker's edge, real beside exact",
            "percentunit",
            {
                "{{room}} real": f"({over_range('jiule_banker_won_coins_total')}"
                f" - {over_range('jiule_banker_lost_coins_total')})"
                f" / {over_range('jiule_staked_coins_total')}",
                "{{room}} exact": "max by (room) (jiule_exact_edge_ratio)",
            },
        ),
        ("Settlement time, p99", "s", {"p99": p99("jiule_settlement_duration_seconds")}),
        ("Wait for the beacon, p99", "s", {"p99": p99("jiule_beacon_wait_seconds")}),
    ],
    "services": [
        ("Replicas up", "short", {"{{job}}": "sum by (job) (up)"}),
        (
            "CPU",
            "short",
            {"{{job}} {{instance}}": rate("process_cpu_seconds_total", "job, instance")},
        ),
        ("Memory", "bytes", {"{{job}} {{instance}}": "process_resident_memory_bytes"}),
        ("Versions", "short", {"{{job}} {{version}}": "sum by (job, version) (jiule_build_info)"}),
        ("Clock ahead of PostgreSQL's", "s", {"{{instance}}": "jiule_clock_skew_seconds"}),
        ("Event-loop lag, p99", "s", {"{{job}}": p99("jiule_loop_lag_seconds", "job")}),
        (
            "gRPC calls",
            "ops",
            {"{{method}} {{code}}": rate("jiule_rpc_duration_seconds_count", "method, code")},
        ),
        ("gRPC time, p99", "s", {"{{method}}": p99("jiule_rpc_duration_seconds", "method")}),
        (
            "Operators' requests",
            "ops",
            {"{{status}}": rate("jiule_operator_request_duration_seconds_count", "status")},
        ),
        (
            "Operators' requests, p99",
            "s",
            {"{{operation}}": p99("jiule_operator_request_duration_seconds", "operation")},
        ),
        ("Pool use", "percentunit", {"{{job}}": "max by (job) (jiule_database_pool_use_ratio)"}),
        ("Outbox age", "s", {"{{job}}": "max by (job) (jiule_outbox_age_seconds)"}),
        ("Kafka lag, p99", "s", {"p99": p99("jiule_kafka_lag_seconds")}),
        ("Fan-out delay, p99", "s", {"p99": p99("jiule_fan_out_duration_seconds")}),
        (
            "States skipped for slow sockets",
            "ops",
            {"skips": rate("jiule_slow_socket_skips_total")},
        ),
        (
            "Tables and lease moves",
            "short",
            {
                "{{instance}}": "jiule_owned_tables",
                "moves": "sum(increase(jiule_lease_moves_total[5m]))",
            },
        ),
    ],
}


def ours_only(query: str) -> str:
    def select(match: re.Match[str]) -> str:
        return f"{match[1]}{{{','.join(filter(None, [OURS, match[2]]))}}}"

    return re.sub(r"\b(jiule_\w+|process_\w+|up\b)(?:\{(.*?)\})?", select, query)


def variable(name: str, label: str) -> dashboard.QueryVariable:
    query = f'label_values(up{{job=~"jiule.*"}}, {label})'
    chosen = dashboard.QueryVariable(name).datasource(SOURCE).query(query)
    return chosen.include_all(True).all_value(".*")


def build(name: str) -> str:
    board = dashboard.Dashboard(f"Jiule: {name}").uid(f"jiule-{name}").tags(["jiule"])
    board = board.refresh("10s").time("now-1h", "now")
    board.with_variable(dashboard.DatasourceVariable("source").type("prometheus"))
    board.with_variable(variable("namespace", "namespace"))
    board.with_variable(variable("release", "jiule_release"))
    for title, unit, queries in DASHBOARDS[name]:
        panel = timeseries.Panel().title(title).unit(unit).datasource(SOURCE).span(8).height(8)
        # The SDK's own default hides it.
        shown = common.VizLegendOptions().show_legend(True).display_mode(LegendDisplayMode.LIST)
        panel.legend(shown.placement(LegendPlacement.BOTTOM))
        for ref_id, (legend, query) in zip("AB", queries.items(), strict=False):
            target = prometheus.Dataquery().expr(ours_only(query)).legend_format(legend)
            panel.with_target(target.ref_id(ref_id))
        board.with_panel(panel)
    return JSONEncoder(sort_keys=True, indent=1).encode(board.build()) + "\n"


folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name in DASHBOARDS:
    (folder / f"{name}.json").write_text(build(name))
