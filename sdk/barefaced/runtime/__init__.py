"""The asyncio layer: threads, clocks, queues and lifetimes."""
