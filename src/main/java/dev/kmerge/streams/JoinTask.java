package dev.kmerge.streams;

import static java.util.Objects.requireNonNull;

import dev.kmerge.admin.JobTopics;
import dev.kmerge.join.Origin;
import dev.kmerge.join.Parcel.Arrival;
import dev.kmerge.join.Pipeline;
import dev.kmerge.join.SortedStore;
import dev.kmerge.join.Table;
import dev.kmerge.join.Task;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.plan.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** Feeds one partition's readings, hand-overs and index changes to its {@link Pipeline}, and gives it turns in time. */
final class JoinTask implements Handler {
    private static final Duration BUSY_TICK = Duration.ofMillis(50);
    // Kafka Streams runs a transaction after every tick, so a quiet task takes few.
    private static final Duration CHORE_TICK = Duration.ofSeconds(1);
    private static final Duration IDLE_TICK = Duration.ofSeconds(5);

    private final Setup setup;
    private final ProcessorContext<byte[], ProducerRecord<byte[], byte[]>> context;
    private final String stream;
    private final List<String> indexes;
    private final TopicOutlet outlet;
    private final Broadcasts.Share broadcasts;
    private final Pipeline pipeline;
    private final Gate gate;
    private final long backlogEnd;
    private final long longestAsOfWait;
    private final int ownTables;
    private final CommitPace commits;
    private Duration pace = BUSY_TICK;
    private Cancellable ticker;
    private long readings;

    JoinTask(Setup setup, ProcessorContext<byte[], ProducerRecord<byte[], byte[]>> context) {
        this.setup = setup;
        this.context = context;
        Plan plan = setup.plan();
        int partition = context.taskId().partition();
        stream = plan.job().stream().topic();
        indexes = new JobTopics(plan.job()).indexes();
        outlet = new TopicOutlet(setup, context);
        broadcasts = setup.broadcasts().ofThisThread();
        List<Table> tables = new ArrayList<>();
        for (JoinPlan join : plan.joins()) {
            String store = JobTopics.indexStore(tables.size());
            tables.add(
                    join.isBroadcast()
                            ? broadcasts.table(
                                    tables.size(),
                                    () -> Table.of(join, StoreView.of(context.getStateStore(store)), setup.caches()))
                            : Table.of(join, StoreView.ofTable(context.getStateStore(store)), setup.caches()));
        }
        SortedStore state = StoreView.of(context.getStateStore(JobTopics.HELD_STORE));
        pipeline = new Pipeline(new Task(
                plan,
                setup.formats(),
                partition,
                state,
                tables,
                outlet,
                setup.tally(),
                setup.host().isBounded()));
        broadcasts.attach(pipeline);
        ownTables =
                (int) plan.joins().stream().filter(join -> !join.isBroadcast()).count();
        setup.caches().add(ownTables);
        backlogEnd = setup.host().backlogEnd(partition);
        longestAsOfWait = plan.job().joins().stream()
                .filter(join -> join.asOf() != null)
                .mapToLong(join -> join.patience().toMillis())
                .max()
                .orElse(0);
        gate = setup.host().gate(partition);
        commits = setup.host().pace();
        ticker = context.schedule(pace, PunctuationType.WALL_CLOCK_TIME, this::tick);
    }

    @Override
    public void handle(Record<Bytes, byte[]> record) {
        RecordMetadata place = context.recordMetadata().orElseThrow();
        int join = indexes.indexOf(place.topic());
        if (join >= 0) {
            pipeline.tableChanged(join, record.key().get(), record.value());
            gate.applied(place.topic(), place.offset());
            commits.joined(context.currentSystemTimeMs(), context::commit);
            return;
        }
        long now = context.currentSystemTimeMs();
        broadcasts.catchUp();
        pipeline.begin(now, gate.tablesAsOf());
        if (record.headers().lastHeader(Bundle.KEY) instanceof Bundle.Gap(long start, long end)) {
            pipeline.reportGap(start, end);
        } else if (place.topic().equals(stream)) {
            Origins.forEach(record, context, reading -> accept(reading, now));
        } else {
            Origins.forEach(record, context, pack -> pipeline.receive(requireNonNull(pack.value())));
        }
        endTurn(false);
        commits.joined(now, context::commit);
    }

    private void accept(Origin reading, long now) {
        boolean isOld = reading.timestamp() >= 0 && reading.timestamp() < now - longestAsOfWait;
        pipeline.accept(reading, reading.offset() < backlogEnd || isOld ? Arrival.BACKLOG : Arrival.LIVE);
        readings++;
    }

    private void tick(long now) {
        broadcasts.catchUp();
        if (gate.isOpen()) {
            boolean isFinishing = setup.host().isFinishing();
            pipeline.begin(now, gate.tablesAsOf());
            pipeline.tend(setup.host().isCaughtUp(), isFinishing);
            if (pace.equals(BUSY_TICK) || pipeline.isBusy()) {
                commits.joined(now, context::commit);
            }
            endTurn(isFinishing);
        }
    }

    private void endTurn(boolean wasFinishing) {
        pipeline.end();
        outlet.flush();
        setup.tally().readings().add(readings);
        readings = 0;
        gate.report(pipeline, wasFinishing);
        Duration wanted = pipeline.isBusy() || setup.host().isBounded()
                ? BUSY_TICK
                : pipeline.hasChores() ? CHORE_TICK : IDLE_TICK;
        if (!wanted.equals(pace)) {
            ticker.cancel();
            pace = wanted;
            ticker = context.schedule(pace, PunctuationType.WALL_CLOCK_TIME, this::tick);
        }
    }

    @Override
    public void close() {
        ticker.cancel();
        gate.close();
        broadcasts.detach(pipeline);
        setup.caches().add(-ownTables);
        pipeline.close();
    }
}
