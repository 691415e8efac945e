# Each reading leaves with its station's columns. A reading from an unknown station leaves with
# nulls in their place, and is reported on the unmatched topic.
name: enrich-readings
stream: {topic: readings, schema: ../schemas/reading.avsc}
joins:
  - merge:
      table: {topic: stations, schema: ../schemas/station.avsc}
      on: station
      how: left
      validate: many_to_one
      indicator: true
output: {topic: readings-enriched}
unmatched: {topic: readings-unmatched}
