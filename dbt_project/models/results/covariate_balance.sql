{{ published_balance() }}
