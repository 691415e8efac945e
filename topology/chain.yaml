# Each join takes the rows of the one before it: a reading finds its station, and the station's
# zone finds that zone's limits. The zones are few, so every copy holds them all.
name: add-station-and-zone
stream: {topic: readings, schema: ../schemas/reading.avsc}
joins:
  - merge:
      table: {topic: stations, schema: ../schemas/station.avsc}
      on: station
      how: left
      columns: [zone]
  - merge:
      table: {topic: zones, schema: ../schemas/zone.avsc}
      on: zone
      how: left
      columns: [frost_below]
      placement: broadcast
output: {topic: readings-by-zone}
