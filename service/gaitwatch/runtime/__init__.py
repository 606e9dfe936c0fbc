"""What every process needs: logs, counters, worker processes, messages and the shipped networks."""
