from engines import verdict

ARGUMENTS = {
    verdict.case_score: (5, 4, 3),
    verdict.debate_margin: (8, 4, 0.5),
    verdict.order_swing: (4, -2),
    verdict.debate_confidence: (0.5, 4, 2),
    verdict.debate_weight: (1,),
    verdict.debated_score: (1.5, 5, 0.125),
    verdict.win_rate_p_value: (9, [6, 4], [0.5, 0.25], [0.75, 0.5]),
}
