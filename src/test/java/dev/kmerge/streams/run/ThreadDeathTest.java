package dev.kmerge.streams.run;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.NotLeaderOrFollowerException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.streams.errors.StreamsException;
import org.junit.jupiter.api.Test;

class ThreadDeathTest {
    @Test
    void aTransactionThatTheBrokerGaveUpIsNoReasonToStop() {
        assertThat(StreamsClient.isPassing(new StreamsException(new InvalidTxnStateException("timed out"))))
                .isTrue();
        assertThat(StreamsClient.isPassing(new StreamsException(new NotLeaderOrFollowerException())))
                .isTrue();
    }

    @Test
    void aRefusalOrADefectIs() {
        assertThat(StreamsClient.isPassing(new StreamsException(new TopicAuthorizationException("out"))))
                .isFalse();
        assertThat(StreamsClient.isPassing(new StreamsException(new IllegalStateException())))
                .isFalse();
    }
}
