{{ published(of_trial=true) }}
