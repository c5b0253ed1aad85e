-- A file that was cut off as it was written counts as new, which is always safe.
SELECT if((trimBoth(replaceAll(file('.pulumi/state.txt', 'whole'), '\n', '')) AS state) IN ('whole', 'removed', 'returned'), state, 'new')
