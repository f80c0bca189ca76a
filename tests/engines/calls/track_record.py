from engines import rubric, skill, track_record

MARKED = [rubric.Marked(1, 1, 0.5, 0.25, 4, 3), rubric.Marked(2, -1, 0.5, 0.125, 4, 4)]
ARGUMENTS = {
    track_record.earned_share: ([1, 0, 0.5, 1],),
    skill.hit_rate: ([6, 3], [10, 8]),
    skill.rank_correlation: ([1, 2, 3], [0.5, 0.25, 1]),
    skill.mean_interval: ([0.5, 0.25], -1, 1),
    rubric.reliability: (MARKED,),
    rubric.rubric: (MARKED,),
}
