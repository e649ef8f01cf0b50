"""Jiule: a server for 九乐两张, two-card Pai Gow played for virtual coins."""
