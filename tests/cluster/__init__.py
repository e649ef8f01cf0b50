"""Installs, upgrades and breaks the chart on a real Kubernetes node, while bots play."""
