{{ events_of(ref('studied_people'), skip=['diagnosis', 'drug']) }}
