apiVersion: v2
name: leanric
description: A small O-RAN near-RT RIC that sleeps cells and allots vRAN CPU in closed loop
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
