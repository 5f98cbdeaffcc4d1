"""What every process shares: settings, health, metrics, logs and shutdown."""
