# A condition instead of keys: each reading finds the band that its temperature falls in.
# Overlapping bands would give two rows, so validation reports those readings instead.
name: label-readings
stream: {topic: readings, schema: ../schemas/reading.avsc}
joins:
  - merge:
      table: {topic: bands, schema: ../schemas/band.avsc, primary_key: band}
      where: left.temp >= right.low && left.temp < right.high
      how: left
      validate: many_to_one
      columns: [band]
output: {topic: readings-labelled}
