"""What the Helm chart's hooks run inside a cluster: making keys, and stopping the last release."""
