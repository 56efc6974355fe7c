{{ declared_columns(stored('offlabel_ablation')) }}
