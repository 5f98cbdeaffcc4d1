"""The simulator: radio, traffic, queues, compute and power. It opens no sockets."""
