{{ fills_of(ref('studied_people')) }}
