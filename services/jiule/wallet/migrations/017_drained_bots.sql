-- A bot counts as drained only once it has lost half of its coins to that banker.
UPDATE jiule_wallet.pairs SET drained = false
WHERE drained AND player_id ^@ 'bot_'
  AND -net < ((SELECT balance FROM jiule_wallet.accounts WHERE id = player_id) - net) / 2;
