# Each reading takes the calibration that was in force when it was measured, if that is at most
# 90 days old. Neither topic needs to be sorted.
name: calibrate-readings
stream: {topic: readings, schema: ../schemas/reading.avsc}
joins:
  - merge_asof:
      table: {topic: calibrations, schema: ../schemas/calibration.avsc}
      left_on: time
      right_on: since
      by: station
      tolerance: 90d
output: {topic: readings-calibrated}
