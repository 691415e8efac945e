# Shows both kinds of gap: readings from unknown stations (left_only), and stations that have
# not reported for ten minutes since they were registered (right_only).
name: find-silent-stations
stream: {topic: readings, schema: ../schemas/reading.avsc}
joins:
  - merge:
      table: {topic: stations, schema: ../schemas/station.avsc}
      on: station
      how: outer
      right_only_after: 10m
      indicator: true
output: {topic: readings-and-stations}
