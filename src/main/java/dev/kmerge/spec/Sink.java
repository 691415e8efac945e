package dev.kmerge.spec;

/** A topic that the job writes. */
public record Sink(String topic, Format format) {}
