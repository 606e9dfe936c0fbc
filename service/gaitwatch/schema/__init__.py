"""What the API takes and gives. The service and the client share it, so it imports nothing heavy."""
