package dev.kmerge.bench;

import com.google.common.base.Strings;
import dev.kmerge.bench.Dataset.Feed;
import dev.kmerge.bench.Dataset.Placement;
import dev.kmerge.bench.Dataset.Table;
import dev.kmerge.spec.Format;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.SchemaBuilder.FieldAssembler;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Seeded readings of 10 columns, from stations of 8 in random order. A workload changes the fields that it is about. */
final class Weather {
    enum Columns {
        PLAIN,
        KEY_LAST,
        NESTED,
        WIDE
    }

    private static final String KEY = "station";
    private static final int REGIONS = 1000;
    private static final int DIGITS = 8;
    private static final int WIDE_COLUMNS = 200;
    private static final List<String> WORDS = List.of("alpine", "coastal", "dry", "forest", "moor", "polar", "urban");
    private static final Schema REGION = SchemaBuilder.record("regions")
            .fields()
            .requiredString("region")
            .requiredString("climate")
            .requiredInt("population")
            .endRecord();

    int readings = 16_000_000;
    int stations = 100_000;
    double unknown = 0.01;
    boolean skewed;
    boolean chained;
    /** Above 1, each station has this many versions, spread over the readings' time, and the join is as-of. */
    int versions = 1;

    int partitions = 4;
    String keyPrefix = "st-";
    Columns columns = Columns.PLAIN;
    Placement placement = Placement.KEYED;
    Format format = Format.AVRO;

    Dataset dataset() {
        Schema reading = readingSchema();
        Schema station = stationSchema();
        Feed rows = new Feed(
                station,
                KEY,
                stations * versions,
                number -> station(station, number),
                number -> validFrom(number / stations));
        List<Table> tables =
                new ArrayList<>(List.of(new Table(rows, KEY, versions > 1, left -> stationOf(left, rows))));
        if (chained) {
            tables.add(new Table(
                    Dataset.table(REGION, "region", REGIONS, Weather::region),
                    "region",
                    false,
                    left -> left.get("region") == null ? null : region(numberIn(left.get("region")))));
        }
        return new Dataset(
                Dataset.readings(reading, KEY, readings, number -> reading(reading, number)),
                tables,
                placement,
                partitions,
                format);
    }

    private Schema readingSchema() {
        FieldAssembler<Schema> fields =
                SchemaBuilder.record("readings").fields().requiredLong("time");
        if (columns != Columns.KEY_LAST) {
            fields.requiredString(KEY);
        }
        fields.requiredDouble("temp")
                .requiredDouble("pressure")
                .optionalDouble("wind")
                .requiredInt("humidity")
                .requiredInt("battery")
                .requiredLong("sequence")
                .requiredString("status")
                .requiredBoolean("checked");
        switch (columns) {
            case PLAIN -> {}
            case KEY_LAST -> fields.requiredString(KEY);
            case NESTED ->
                fields.name("sensor")
                        .type()
                        .record("sensor")
                        .fields()
                        .requiredString("model")
                        .name("mount")
                        .type()
                        .record("mount")
                        .fields()
                        .requiredDouble("height")
                        .optionalInt("bearing")
                        .endRecord()
                        .noDefault()
                        .name("samples")
                        .type()
                        .array()
                        .items()
                        .intType()
                        .noDefault()
                        .endRecord()
                        .noDefault();
            case WIDE -> {
                for (int i = 10; i < WIDE_COLUMNS; i += 5) {
                    fields.requiredInt("c" + i)
                            .requiredDouble("c" + (i + 1))
                            .requiredString("c" + (i + 2))
                            .optionalInt("c" + (i + 3))
                            .requiredLong("c" + (i + 4));
                }
            }
        }
        return fields.endRecord();
    }

    private static Schema stationSchema() {
        return SchemaBuilder.record("stations")
                .fields()
                .requiredString(KEY)
                .requiredLong("valid_from")
                .requiredString("region")
                .requiredString("zone")
                .requiredDouble("lat")
                .requiredDouble("lon")
                .requiredInt("elevation")
                .requiredBoolean("staffed")
                .endRecord();
    }

    private GenericRecord reading(Schema schema, int number) {
        SplittableRandom random = new SplittableRandom(number);
        GenericRecord row = randomRow(schema, random);
        // Skewed keys follow Zipf's law with exponent 1; the multiplier scatters the popular ones over the table.
        int station = skewed
                ? (int) (Math.round(Math.pow(stations, random.nextDouble())) * 1_000_003 % stations)
                : random.nextInt(stations);
        row.put(KEY, name(keyPrefix, random.nextDouble() < unknown ? stations + station : station));
        row.put("time", Dataset.START + number);
        return row;
    }

    private GenericRecord station(Schema schema, int number) {
        GenericRecord row = randomRow(schema, new SplittableRandom(~number));
        row.put(KEY, name(keyPrefix, number % stations));
        row.put("valid_from", validFrom(number / stations));
        row.put("region", name("region-", number % REGIONS));
        return row;
    }

    private static GenericRecord region(int number) {
        GenericRecord row = randomRow(REGION, new SplittableRandom(~number));
        row.put("region", name("region-", number));
        return row;
    }

    private long validFrom(int version) {
        return Dataset.START - 1 + (long) readings * version / versions;
    }

    private @Nullable GenericRecord stationOf(GenericRecord reading, Feed rows) {
        int station = numberIn(reading.get(KEY));
        int version = versions - 1;
        while (validFrom(version) > (long) reading.get("time")) {
            version--;
        }
        return station < stations ? rows.row().apply(version * stations + station) : null;
    }

    private static String name(String prefix, int number) {
        return prefix + Strings.padStart(Integer.toString(number), DIGITS, '0');
    }

    private static int numberIn(Object name) {
        String text = name.toString();
        return Integer.parseInt(text.substring(text.length() - DIGITS));
    }

    private static GenericRecord randomRow(Schema schema, SplittableRandom random) {
        GenericRecord row = new GenericData.Record(schema);
        for (Schema.Field field : schema.getFields()) {
            row.put(field.pos(), randomValue(field.schema(), random));
        }
        return row;
    }

    private static @Nullable Object randomValue(Schema schema, SplittableRandom random) {
        return switch (schema.getType()) {
            case INT -> random.nextInt(3000);
            case LONG -> random.nextLong(1L << 32);
            case DOUBLE -> random.nextInt(100_000) / 100.0;
            case BOOLEAN -> random.nextBoolean();
            case STRING -> WORDS.get(random.nextInt(WORDS.size()));
            case UNION ->
                random.nextInt(10) == 0 ? null : randomValue(schema.getTypes().get(1), random);
            case ARRAY ->
                Stream.generate(() -> randomValue(schema.getElementType(), random))
                        .limit(5)
                        .toList();
            case RECORD -> randomRow(schema, random);
            default -> throw new IllegalArgumentException("No workload has a column of type " + schema);
        };
    }
}
