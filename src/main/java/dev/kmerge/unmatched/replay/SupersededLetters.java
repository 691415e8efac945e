package dev.kmerge.unmatched.replay;

import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.GoneReadings;
import dev.kmerge.codec.Formats;
import dev.kmerge.spec.Job;
import dev.kmerge.unmatched.letters.LetterReader;
import dev.kmerge.unmatched.letters.LettersByReading;
import dev.kmerge.unmatched.letters.ReplayLog;
import java.util.Optional;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;

/**
 * Enters in the replay log the letters of readings that the stream still has, for a job that is to read it all again. That
 * run joins or reports each of them anew, so a replay of the old letters would repeat its rows.
 */
public final class SupersededLetters {
    private SupersededLetters() {}

    public static void run(Job job, Formats formats, Cluster cluster) {
        Optional<TopicDescription> unmatched =
                cluster.topics().find(job.unmatched().topic());
        if (unmatched.isEmpty()) {
            return;
        }
        String stream = job.stream().topic();
        try (ReplayLog replayLog = new ReplayLog(job, cluster, unmatched.get().topicId());
                LetterReader reader = new LetterReader(job, formats, cluster, replayLog, null);
                LettersByReading letters = new LettersByReading(formats.rowSchemas())) {
            GoneReadings gone = new GoneReadings();
            replayLog.catchUp(IsolationLevel.READ_COMMITTED);
            reader.readToEnd(IsolationLevel.READ_UNCOMMITTED, letter -> {
                if (letter.content().origin().topic().equals(stream)) {
                    letters.add(letter);
                    gone.add(letter.content().origin());
                }
            });
            if (gone.isEmpty()) {
                return;
            }
            gone.lookIn(cluster, stream);
            try (ReplayQueue queue = new ReplayQueue(job, cluster, replayLog, 1, () -> {})) {
                queue.takeOver();
                letters.forEachReading(ofOne -> {
                    if (!gone.contains(ofOne.get(0).content().origin())) {
                        queue.enter(ofOne);
                    }
                    queue.commitIfDue();
                });
                queue.commit();
            } catch (KafkaException e) {
                throw cluster.explain(e);
            }
        }
    }
}
