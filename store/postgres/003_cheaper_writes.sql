-- commit_group_2 applies the batches whose expectations hold. Arrays with one prefix are the columns of a list, in
-- which "batch" is a place in the group. It commits by itself, so no lock is held while the server waits for a node.
--
-- It differs from that of schema version 2 only in how it writes, so nodes of that version go on calling it.
CREATE OR REPLACE PROCEDURE commit_group_2(
    lock_id bigint[], lock_exclusive boolean[], -- in ascending order; null to lock all records
    expect_batch integer[], expect_key bytea[], expect_revision bigint[],
    rival_batch integer[], rival_earlier integer[], -- a batch expects what an earlier one changes; in order of batch
    write_batch integer[], write_key bytea[], write_value bytea[], -- a null value deletes
    wake_batch integer[], wake_key bytea[], wake_at timestamptz[], -- a null time removes
    note_batch integer[], note_text text[],
    OUT base bigint, OUT refused integer[], -- a batch's revision is base plus its place
    OUT marked boolean -- the group is listed in unconfirmed_commits
) LANGUAGE plpgsql AS $$
DECLARE
    deleted_keys bytea[];
    removed bytea[];
    added bytea[];
    added_due timestamptz[];
BEGIN
    IF lock_id IS NULL THEN
        PERFORM pg_advisory_xact_lock(lock_space(), 0);
    ELSE
        PERFORM pg_advisory_xact_lock_shared(lock_space(), 0);
        PERFORM CASE WHEN l.exclusive THEN pg_advisory_xact_lock(l.id) ELSE pg_advisory_xact_lock_shared(l.id) END
        FROM unnest(lock_id, lock_exclusive) l (id, exclusive);
    END IF;

    -- This statement's snapshot is taken with the locks held.
    SELECT nextval('transactions') * 128, coalesce(array_agg(e.batch), '{}') INTO base, refused
    FROM unnest(expect_batch, expect_key, expect_revision) e (batch, key, revision)
    WHERE e.revision <> coalesce((SELECT r.revision FROM records r WHERE r.key = e.key), 0);

    FOR i IN 1 .. coalesce(cardinality(rival_batch), 0) LOOP
        IF rival_batch[i] <> ALL (refused) AND rival_earlier[i] <> ALL (refused) THEN
            refused := refused || rival_batch[i];
        END IF;
    END LOOP;

    -- The locks keep other writers away, so one look at the index tells what to do with each record. ON CONFLICT would
    -- lock and log every row a second time.
    WITH latest AS MATERIALIZED (
        SELECT w.*, (SELECT r.ctid FROM records r WHERE r.key = w.key) AS stored_at
        FROM (
            SELECT DISTINCT ON (w.key) w.* FROM unnest(write_batch, write_key, write_value) w (batch, key, value)
            WHERE w.batch <> ALL (refused) ORDER BY w.key, w.batch DESC
        ) w
    ), deleted AS (
        DELETE FROM records WHERE ctid = ANY (ARRAY(SELECT stored_at FROM latest WHERE value IS NULL AND stored_at IS NOT NULL))
        RETURNING key
    ), updated AS (
        UPDATE records r SET revision = base + l.batch, value = l.value FROM latest l
        WHERE l.value IS NOT NULL AND l.stored_at IS NOT NULL AND r.ctid = l.stored_at
    ), inserted AS (
        INSERT INTO records (revision, key, value)
        SELECT base + batch, key, value FROM latest WHERE value IS NOT NULL AND stored_at IS NULL
    )
    SELECT array_agg(key) INTO deleted_keys FROM deleted;

    IF wake_batch IS NOT NULL THEN
        SELECT array_agg(key) FILTER (WHERE due IS NULL), array_agg(key) FILTER (WHERE due IS NOT NULL),
            array_agg(due) FILTER (WHERE due IS NOT NULL)
        INTO removed, added, added_due
        FROM (
            SELECT DISTINCT ON (w.key) w.* FROM unnest(wake_batch, wake_key, wake_at) w (batch, key, due)
            WHERE w.batch <> ALL (refused) ORDER BY w.key, w.batch DESC
        ) latest;

        -- This statement is costly even without rows, because the server prepares all of River's constraints and indexes.
        IF added IS NOT NULL THEN
            -- River takes an available job at its scheduled_at, without a leader. Each poll reads the index entries of
            -- all available jobs, though, so distant ones wait as scheduled.
            INSERT INTO river_job (kind, args, max_attempts, unique_key, scheduled_at, state)
            SELECT 'wakeup', '{}', 32767, key, due,
                CASE WHEN due < now() + interval '1 minute' THEN 'available' ELSE 'scheduled' END::river_job_state
            FROM unnest(added, added_due) w (key, due)
            ON CONFLICT (unique_key) WHERE unique_states IS NULL DO NOTHING;
        END IF;

        -- River updates jobs in any order, so waiting for one while holding another could deadlock.
        WHILE removed IS NOT NULL LOOP
            BEGIN
                DELETE FROM river_job WHERE id = ANY (ARRAY(
                    SELECT id FROM river_job WHERE unique_key = ANY (removed) AND unique_states IS NULL FOR UPDATE NOWAIT));
                removed := NULL;
            EXCEPTION WHEN lock_not_available THEN
                PERFORM pg_sleep(0.002);
            END;
        END LOOP;
    END IF;

    IF current_setting('synchronous_commit') = 'off' THEN
        SET LOCAL synchronous_commit = on;
    END IF;
    marked := standby_required();

    IF marked THEN
        -- This row also makes a group wait that changes nothing. Its verdicts may rest on unconfirmed commits.
        INSERT INTO unconfirmed_commits
        VALUES (base, ARRAY(SELECT n.note FROM unnest(note_batch, note_text) n (batch, note) WHERE n.batch <> ALL (refused)));
        IF deleted_keys IS NOT NULL THEN
            INSERT INTO unconfirmed_deletions
            SELECT DISTINCT base, CASE WHEN substr(key, 1, 6) = 'state/' THEN substr(key, 1, 21) ELSE key END
            FROM unnest(deleted_keys) key;
        END IF;
    ELSIF note_batch IS NOT NULL THEN
        -- Numbered, because a transaction sends equal notifications only once.
        PERFORM pg_notify(current_schema() || '.notes', n.number || ' ' || n.note)
        FROM unnest(note_batch, note_text) WITH ORDINALITY n (batch, note, number) WHERE n.batch <> ALL (refused);
    END IF;
    COMMIT;
END
$$;
