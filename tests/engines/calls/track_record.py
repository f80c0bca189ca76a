from engines import track_record

ARGUMENTS = {
    track_record.earned_share: ([1, 0, 0.5, 1],),
}
