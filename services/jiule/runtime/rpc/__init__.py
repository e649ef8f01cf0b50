"""gRPC: clients, servers, batching, and the protobuf forms of the game's words."""
