"""The messages of the protocol, which protoc generates from the schema."""
