package dev.kmerge.bench;

import java.util.Locale;

/** What a trial can measure. */
enum Figure {
    RATE("readings/s", "%,.0f"),
    CPU("CPU us each", "%.2f"),
    WINDOW("measured s", "%.1f"),
    MEMORY("peak MB", "%,.0f"),
    FIRST_ROW("first row s", "%.1f"),
    MEDIAN_LATENCY("p50 ms", "%.0f"),
    TAIL_LATENCY("p99 ms", "%.0f"),
    IDLE_CPU("idle CPU %", "%.1f");

    final String heading;
    private final String format;

    Figure(String heading, String format) {
        this.heading = heading;
        this.format = format;
    }

    String show(double value) {
        return Double.isFinite(value) ? String.format(Locale.ROOT, format, value) : "-";
    }
}
