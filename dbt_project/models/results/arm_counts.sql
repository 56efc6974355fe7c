{{ published(stored('effect_estimates')) }}
