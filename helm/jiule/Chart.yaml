apiVersion: v2
name: jiule
description: A server for 九乐两张 (two-card Pai Gow), played for virtual coins
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.30.0-0"
