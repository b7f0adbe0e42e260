"""What one answer may use, over all its processes. runner/ holds the limits on output and on each wait."""

MB = 1 << 20

MEMORY_BYTES = 768 * MB
PROCESSES = 64
THREADS = 200
DISK_BYTES = 128 * MB
FILES = 10_000
CPU_SECONDS = 120
CLOCK_SECONDS = 900

# The watchdog names the cap that was passed. The kernel refuses at these, so nothing runs away between two looks.
HARD_DATA_BYTES = 4096 * MB  # For one process, and it counts stacks and buffers that are never touched.
HARD_TASKS = 256
HARD_DISK_BYTES = 160 * MB
HARD_FILES = 12_000
HARD_OPEN_FILES = 1024
